# Makes `helm plugin install FOLDER` work for a checkout and for an unpacked release archive.
name: chartkit
version: 0.1.0
usage: vendor, patch, bump and verify subcharts
description: Keeps vendored, patched subcharts in step with upstream. Run `helm chartkit --help`.
command: $HELM_PLUGIN_DIR/chartkit
# A release archive holds the program; a checkout has to build it.
hooks:
  install: &build cd "$HELM_PLUGIN_DIR" && if [ -d cmd/chartkit ]; then go build -tags kustomize_disable_go_plugin_support -o . ./cmd/chartkit; fi
  update: *build

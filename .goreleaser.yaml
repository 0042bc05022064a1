version: 2
project_name: chartkit

before:
  hooks:
    # Helm shows the manifest's version, so it has to be the release's.
    - sh -c '{{ .IsSnapshot }} || grep -qx "version:.{{ .Version }}" plugin.yaml'

builds:
  - main: ./cmd/chartkit
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    tags: [kustomize_disable_go_plugin_support]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    # With plugin.yaml beside the program, the unpacked folder is a Helm plugin.
    files: [plugin.yaml, README*, LICENSE*, docs/*]

checksum:
  name_template: checksums.txt

changelog:
  sort: asc

release:
  github: {owner: chartkit, name: chartkit}

// Command chartkit vendors, patches, bumps and verifies the subcharts of a Helm chart.
package main

import (
	"os"

	"github.com/chartkit/chartkit/internal/cli"
)

// version is set for a release, with -ldflags "-X main.version=…".
var version string

func main() {
	os.Exit(cli.Main(version))
}

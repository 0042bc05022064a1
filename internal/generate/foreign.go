package generate

import (
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/report/finding"
)

// ForeignSchema is the error for a schema that generating would replace, though chartkit did not write it.
func ForeignSchema(name string) error {
	return &finding.Problem{
		File: name, Cause: "chartkit did not write this schema",
		Fix: "keep it by setting `schema: false` for the chart in " + config.FileName +
			", or replace it with `chartkit generate --force`",
	}
}

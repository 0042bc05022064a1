package render

import (
	"errors"
	"io/fs"

	"github.com/chartkit/chartkit/internal/finding"
	"github.com/chartkit/chartkit/internal/secret"
)

// noteSecrets tells secrets what the render was given and what it gave, also if it failed. Its merged values are
// noted where they are merged.
func (r *Result) noteSecrets(secrets *secret.Set) {
	secrets.AddValues(r.Overrides)
	if problem, ok := errors.AsType[*finding.Problem](r.Err); ok { // it may quote a file that could not be parsed
		text, _ := fs.ReadFile(r.FS, problem.File) // one that cannot be read is not quoted
		secrets.AddText(string(text))
	}
	for _, o := range r.Objects {
		secrets.AddObject(o.Text, o.Data)
		secrets.AddNames(o.File)
	}
}

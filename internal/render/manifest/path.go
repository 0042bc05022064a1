package manifest

import (
	"strconv"

	"github.com/chartkit/chartkit/internal/text/fieldpath"
)

type (
	// Path leads to a field of an object.
	Path = fieldpath.Path
	// Field is a place in an object. Its Value is nil where it is not set.
	Field = fieldpath.Field
)

func index(i int) string { return strconv.Itoa(i) }

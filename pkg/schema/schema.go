// Package schema turns a chart's values.yaml into a JSON Schema, and validates
// values as Helm does.
//
// Invariants:
//   - Nothing is ever fetched, whatever a $ref names.
package schema

package config

// Schema says how values.schema.json is generated.
type Schema struct {
	// Line is 0 where the key is left out.
	Line int
	Off  bool
}

func (*Schema) scalars() []any       { return []any{true, false} }
func (s *Schema) setScalar(v string) { s.Off = v == "false" }

// Docs says how the README is generated.
type Docs struct {
	// Line is 0 where the key is left out.
	Line int
	Off  bool
	Sort string `yaml:"sort" enum:"alphanum,file" doc:"Order of the values table; the default is alphanum."`
}

func (*Docs) scalars() []any       { return []any{true, false} }
func (d *Docs) setScalar(v string) { d.Off = v == "false" }

func (c *Chart) completeGenerate() error {
	return nil
}

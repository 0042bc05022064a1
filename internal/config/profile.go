package config

// Profile is one named render of a chart.
type Profile struct {
	Line int
	Name string `yaml:"name" required:"true" doc:"What findings call this render."`
}

func (c *Chart) completeProfiles() error {
	return nil
}

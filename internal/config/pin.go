package config

// Place is one place that holds a pin's version.
type Place struct {
	Line    int
	GoMod   string `yaml:"gomod" doc:"A module in go.mod."`
	Vendor  string `yaml:"vendor" doc:"A vendor entry."`
	Image   string `yaml:"image" doc:"An image repository, or its last segments, in every render."`
	File    string `yaml:"file" doc:"A file or a glob; with gomod, another go.mod."`
	Key     string `yaml:"key" doc:"A YAML or JSON path in file."`
	Arg     string `yaml:"arg" doc:"A Dockerfile ARG, or a Makefile or shell variable, in file."`
	Text    string `yaml:"text" doc:"Literal text around {version} in file."`
	Format  string `yaml:"format" doc:"How this place spells the version, such as v{version}-build1."`
	Compare string `yaml:"compare" enum:"exact,minor" doc:"With minor, only the major and minor numbers must agree."`
}

func (c *Config) completePins() error {
	return nil
}

package project

import (
	"fmt"

	"github.com/chartkit/chartkit/internal/project/config"
)

// Root returns the folder of the chartkit.yaml that the working directory belongs to.
func (env Env) Root() (string, error) {
	root, found := FindUp(env.Dir, config.FileName)
	if !found {
		return "", fmt.Errorf("there is no %s in %s or above it; run `chartkit init`, or name the project with -C",
			config.FileName, env.Dir)
	}
	return root, nil
}

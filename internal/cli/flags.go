package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"
)

// helmFlag adds --helm. The major version stays 0 unless the flag is given.
func helmFlag(c *cobra.Command, major *int) {
	const usage = "use this `MAJOR` version of Helm, 3 or 4, whatever chartkit.yaml says"
	c.Flags().Func("helm", usage, func(value string) (err error) {
		if value != "3" && value != "4" {
			return errors.New("give 3 or 4")
		}
		*major, err = strconv.Atoi(value)
		return err
	})
	offers(c, "helm", "3", "4")
}

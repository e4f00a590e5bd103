package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/config"
)

func init() { commands = append(commands, checkCommand) }

func checkCommand() *cobra.Command {
	command := &cobra.Command{Use: "check", Short: "Check a configuration file", Example: "  stratad check --config stratad.yaml", Args: cobra.NoArgs}
	path := command.Flags().String("config", "", "the configuration `file`")
	require(command, "config")
	command.RunE = action(func(context.Context, []string) error {
		c, err := config.Load(*path)
		if err != nil {
			return err
		}
		for _, warning := range c.Warnings {
			fmt.Fprintln(os.Stderr, "warning:", warning)
		}
		fmt.Println(*path, "is valid")
		return nil
	})
	return command
}

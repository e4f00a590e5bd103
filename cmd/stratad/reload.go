package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/reload"
	"github.com/stratad/stratad/config"
)

func init() { commands = append(commands, reloadCommand) }

func reloadCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "reload", Short: "Have the daemon take up its configuration, and fail if it refuses", Args: cobra.NoArgs,
		Example: "  stratad reload --config stratad.yaml",
	}
	path := command.Flags().String("config", "", "the configuration `file`, which names the data folder")
	require(command, "config")
	command.RunE = action(func(ctx context.Context, _ []string) error {
		text, err := os.ReadFile(*path)
		if err != nil {
			return err
		}
		file, err := config.Read(*path, text)
		if err != nil {
			return err
		}
		done := working(command.CommandPath())
		outcome, err := reload.Request(ctx, file.DataDir)
		done()
		switch {
		case err != nil:
			return err
		case outcome.Error != "":
			return errors.New("the reload was refused, and the old configuration goes on:\n" + outcome.Error)
		case len(outcome.NeedsRestart) > 0:
			fmt.Println("reloaded; only a restart changes " + strings.Join(outcome.NeedsRestart, ", "))
		default:
			fmt.Println("reloaded")
		}
		return nil
	})
	return command
}

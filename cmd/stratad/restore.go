package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/backup"
	"github.com/stratad/stratad/config"
)

func init() { commands = append(commands, restoreCommand) }

func restoreCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "restore DIR", Short: "Put a backup into an empty data folder", Args: cobra.ExactArgs(1),
		Example: "  stratad restore backups/monday --config stratad.yaml",
	}
	path := command.Flags().String("config", "", "the configuration `file`, which names the data folder")
	require(command, "config")
	command.RunE = action(func(_ context.Context, args []string) error {
		c, err := config.Load(*path)
		if err != nil {
			return err
		}
		done := working(command.CommandPath())
		m, err := backup.Restore(args[0], c.DataDir)
		if done(); err == nil {
			fmt.Printf("restored the backup of %s to %s; `stratad serve` goes on from its offsets\n", m.Time.Format(time.RFC3339), c.DataDir)
			printRows(m)
			fmt.Fprintln(os.Stderr, "rows that were deleted after the backup come back; repeat those deletes once the daemon has caught up")
		}
		return err
	})
	return command
}

package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, pauseCommand) }

func pauseCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "pause TABLE", Short: "Hold a table's ingest until it is resumed", Example: "  stratad pause flights", Args: cobra.ExactArgs(1),
	}
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		table, err := client.Pause(ctx, args[0])
		if err == nil {
			fmt.Printf("%s is paused at %s rows\n", table.Name, humanize.Comma(table.Rows))
		}
		return err
	})
}

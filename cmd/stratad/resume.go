package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, resumeCommand) }

func resumeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "resume TABLE", Short: "Restart the ingest of a paused or stopped table", Example: "  stratad resume flights", Args: cobra.ExactArgs(1),
	}
	var how api.Resume
	command.Flags().BoolVar(&how.AcceptLoss, "accept-loss", false, "go on past messages that Kafka no longer has, or in a topic that was made again")
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		table, err := client.Resume(ctx, args[0], how)
		if err == nil {
			fmt.Printf("%s is resumed; `stratad status` shows how it goes on\n", table.Name)
		}
		return err
	})
}

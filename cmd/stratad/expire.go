package main

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, expireCommand) }

func expireCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "expire TABLE", Short: "Delete the rows of a table that are past its retention", Args: cobra.ExactArgs(1),
		Example: "  stratad expire flights --accept-loss",
	}
	var how api.Expire
	command.Flags().BoolVar(&how.AcceptLoss, "accept-loss", false,
		"consent to a changed retention that expires most of the table, or of a rollup's buckets")
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		deleted, err := client.Expire(ctx, args[0], how)
		if err == nil {
			printDeleted(deleted)
		}
		return err
	})
}

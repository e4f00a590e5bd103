package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, rejectsCommand) }

func rejectsCommand() *cobra.Command {
	const example = "  stratad query 'SELECT reason, count(*) FROM stratad.rejects GROUP BY ALL'\n  stratad rejects replay flights"
	command := &cobra.Command{
		Use: "rejects", Short: "Work on the messages that gave no rows", Example: example, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("give a subcommand: stratad rejects replay TABLE, or stratad rejects purge TABLE")
		},
	}
	command.AddCommand(asClient(&cobra.Command{
		Use: "replay TABLE", Short: "Try a table's rejected messages again", Example: example, Args: cobra.ExactArgs(1),
		Long: "Try a table's rejected messages again, once its configuration is mended and reloaded. A message that is accepted leaves the rejects, so its rows come once.",
	}, func(ctx context.Context, client *api.Client, args []string) error {
		done, err := client.Replay(ctx, args[0])
		if err == nil {
			fmt.Printf("tried %s messages: %s gave %s rows, and %s are still rejected\n",
				humanize.Comma(done.Tried), humanize.Comma(done.Accepted), humanize.Comma(done.Rows), humanize.Comma(done.Tried-done.Accepted))
		}
		return err
	}))
	command.AddCommand(asClient(&cobra.Command{
		Use: "purge TABLE", Short: "Remove all of a table's rejected messages", Args: cobra.ExactArgs(1),
		Example: "  stratad rejects purge flights",
	}, func(ctx context.Context, client *api.Client, args []string) error {
		purged, err := client.PurgeRejects(ctx, args[0])
		if err == nil {
			fmt.Printf("purged %s rejected messages from %s\n", humanize.Comma(purged.Messages), purged.Table)
			fmt.Fprintln(os.Stderr, erasedLater)
		}
		return err
	}))
	return command
}

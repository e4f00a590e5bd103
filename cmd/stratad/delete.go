package main

import (
	"context"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, deleteCommand) }

func deleteCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "delete TABLE", Short: "Remove rows from a table, its samples and its rollups", Args: cobra.ExactArgs(1),
		Example: `  stratad delete flights --where "date < '1990-01-01'" --dry-run`,
	}
	var request api.Delete
	command.Flags().StringVar(&request.Where, "where", "", "the SQL `condition` that the rows meet")
	command.Flags().BoolVar(&request.DryRun, "dry-run", false, "only count the rows")
	require(command, "where")
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		deleted, err := client.Delete(ctx, args[0], request)
		if err != nil {
			return err
		}
		printDeleted(deleted)
		// Scripts read the line above, so the rest goes to standard error.
		if !deleted.DryRun {
			fmt.Fprintln(os.Stderr, erasedLater)
		}
		fmt.Fprintln(os.Stderr, "a delete does not reach:")
		for _, place := range deleted.OutOfReach {
			fmt.Fprintln(os.Stderr, "  "+place)
		}
		return nil
	})
}

const erasedLater = "the next compact job erases the values from the disk; `stratad run compact` does so now"

func printDeleted(deleted api.Deleted) {
	verb, noun := "deleted", "rows"
	if deleted.DryRun {
		verb = "would delete"
	}
	if deleted.Rows == 1 {
		noun = "row"
	}
	fmt.Printf("%s %s %s from %s\n", verb, humanize.Comma(deleted.Rows), noun, deleted.Table)
}

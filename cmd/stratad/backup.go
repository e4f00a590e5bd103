package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/backup"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, backupCommand) }

func backupCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "backup DIR", Short: "Copy a running daemon's data into a new folder", Example: "  stratad backup backups/monday", Args: cobra.ExactArgs(1),
	}
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		// The reply begins at once, and the wait is for its end.
		client.Waiting = nil
		done := working(command.CommandPath())
		m, err := backup.Write(ctx, args[0], client.Export)
		if done(); err == nil {
			fmt.Printf("backed up %s to %s\n", humanize.Bytes(uint64(m.Bytes)), args[0])
			printRows(m)
			printLeftOut(ctx, client, m)
		}
		return err
	})
}

// printLeftOut names the tables that the backup does not protect.
func printLeftOut(ctx context.Context, client *api.Client, m backup.Manifest) {
	status, _ := client.Status(ctx) // the backup is whole without it
	for _, table := range status.Tables {
		if _, held := m.Rows[strings.ToLower(table.Name)]; !held {
			fmt.Fprintf(os.Stderr, "%s is not in the backup: its rows are in files or in ClickHouse\n", table.Name)
		}
	}
}

func printRows(m backup.Manifest) {
	for _, table := range slices.Sorted(maps.Keys(m.Rows)) {
		fmt.Printf("%s: %s rows\n", table, humanize.Comma(m.Rows[table]))
	}
}

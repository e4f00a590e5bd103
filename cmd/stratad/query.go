package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/internal/api"
	"github.com/stratad/stratad/internal/report"
)

func init() { commands = append(commands, queryCommand) }

func queryCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "query SQL", Short: "Ask the daemon", Args: cobra.ExactArgs(1),
		Example: `  stratad query 'SELECT origin, avg(delay) FROM flights WHERE distance > 500 GROUP BY origin'
  stratad query --format csv 'SELECT count(*) FROM flights WITH ERROR 0'`,
	}
	format := command.Flags().String("format", "table", "table, csv or json")
	command.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains([]string{"table", "csv", "json"}, *format) {
			return fmt.Errorf("no format %q; choose from table, csv, json", *format)
		}
		return nil
	}
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		if *format == "json" {
			text, err := client.QueryJSON(ctx, args[0])
			if err == nil {
				fmt.Printf("%s\n", text)
			}
			return err
		}
		a, err := client.Query(ctx, args[0])
		switch {
		case err != nil:
			return err
		case len(a.Columns) == 0:
			fmt.Fprintln(os.Stderr, "done")
			return nil
		case *format == "csv":
			err = report.CSV(os.Stdout, a)
		default:
			report.Table(os.Stdout, a)
		}
		fmt.Fprintf(os.Stderr, "%s\n%s; %.1f ms\n", a.Summary, a.Route.Reason, a.ElapsedMS)
		return err
	})
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/report"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, queryCommand) }

func queryCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "query SQL", Short: "Run a SQL statement", ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one statement, in quotes, or - to read it from standard input")
			}
			return nil
		},
		Long: "Run a SQL statement, or with - the one on standard input.\n\n" +
			"A plain aggregate may be an estimate, within 10% by default, and is then shown with its ± error. End with WITH ERROR 0 for an exact answer.\n" +
			"The rows go to standard output, and the route to standard error.",
		Example: `  stratad query 'SELECT origin, avg(delay) FROM flights WHERE distance > 500 GROUP BY origin'
  stratad query --format csv 'SELECT count(*) FROM flights WITH ERROR 0'
  stratad query --format json - < report.sql`,
	}
	format := command.Flags().String("format", "table", "table, csv or json")
	formats := []string{"table", "csv", "json"}
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.Contains(err.Error(), "\n") {
			return errors.New("a statement that starts with a comment looks like a flag; put -- before it")
		}
		return err
	})
	command.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(formats, *format) {
			return fmt.Errorf("no format %q; choose from table, csv, json", *format)
		}
		return nil
	}
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		sql := args[0]
		if sql == "-" {
			text, err := readAll(ctx, os.Stdin)
			if err != nil {
				return err
			}
			sql = strings.TrimPrefix(text, "\ufeff")
		}
		if *format == "json" {
			text, err := client.QueryJSON(ctx, sql)
			if err == nil {
				fmt.Printf("%s\n", text)
			}
			return err
		}
		a, err := client.Query(ctx, sql)
		switch {
		case err != nil:
			return err
		case len(a.Columns) == 0 && strings.EqualFold(strings.Fields(sql)[0], "set"):
			warnOf([]string{"a setting ends with this command; give each query its contract, as in WITH ERROR 0.05"})
			return nil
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

// readAll gives way to Ctrl-C, which a read of a terminal does not.
func readAll(ctx context.Context, r io.Reader) (string, error) {
	var text []byte
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(r)
		read <- err
	}()
	select {
	case err := <-read:
		return string(text), err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/load"
	"github.com/stratad/stratad/internal/api"
)

func init() { commands = append(commands, loadCommand) }

func loadCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "load TABLE FILE...", Short: "Add the rows of Parquet, CSV or JSON Lines files to a table that reads a topic",
		Args: cobra.MinimumNArgs(2), Example: "  stratad load flights 2024.parquet 2025.csv.gz",
	}
	var loader load.Loader
	spellingFlags(command, &loader.Options)
	command.Flags().StringVar(&loader.Label, "label", "",
		"take the files even if they, or others at their paths, were loaded without this `word`")
	return asClient(command, func(ctx context.Context, client *api.Client, args []string) error {
		client.Waiting = nil
		loader.Client, loader.Table = client, args[0]
		var files []*load.File
		for _, path := range args[1:] {
			done := working("checking " + path)
			f, err := loader.Check(ctx, path)
			done()
			if err != nil {
				return fmt.Errorf("%w; nothing was loaded", err)
			}
			if f.Rows > 0 && f.Lacks != nil {
				f.Warnings = append(f.Warnings, "it has no "+strings.Join(f.Lacks, " or ")+", which is NULL in its rows")
			}
			for _, warning := range f.Warnings {
				warnOf([]string{path + ": " + warning})
			}
			files = append(files, f)
		}
		for i, f := range files {
			if err := loadFile(ctx, &loader, f, args[1+i]); err != nil {
				return fmt.Errorf("%s: %w; the same command goes on from where this one stopped", args[1+i], err)
			}
		}
		return nil
	})
}

func loadFile(ctx context.Context, loader *load.Loader, f *load.File, name string) error {
	reached, earlier := counting("loading "+name, max(f.Rows, 1)), int64(-1)
	err := loader.Send(ctx, f, func() {
		if earlier < 0 {
			earlier = f.Loaded
		}
		reached(f.Loaded)
	})
	if err != nil {
		return err
	}
	fmt.Printf("%s: loaded %s rows", name, humanize.Comma(max(f.Rows-earlier, 0)))
	if earlier > 0 {
		fmt.Printf("; %s were loaded before", humanize.Comma(earlier))
	}
	fmt.Println()
	return nil
}

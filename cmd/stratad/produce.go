package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/cmd/stratad/internal/produce"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/datafile"
)

func init() { commands = append(commands, produceCommand) }

func produceCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "produce FILE...", Short: "Send the rows of CSV, JSON Lines or Parquet files to Kafka as JSON", Args: cobra.MinimumNArgs(1),
		Example: "  stratad produce --brokers 127.0.0.1:9092 --topic flights flights.parquet\n  stratad produce --config stratad.yaml --topic flights january.csv february.csv",
	}
	cluster := kafkaFlags(command)
	var options datafile.Options
	spellingFlags(command, &options)
	topic := command.Flags().String("topic", "", "the `topic` to send to")
	require(command, "topic")
	command.MarkFlagsOneRequired("brokers", "config")
	command.RunE = action(func(ctx context.Context, paths []string) error {
		kafka, err := cluster()
		if err != nil {
			return err
		}
		producer, err := produce.Open(kafka, *topic)
		if err != nil {
			return err
		}
		return errors.Join(sendFiles(ctx, producer, paths, options), producer.Close())
	})
	return command
}

// kafkaFlags adds the flags that say how to reach Kafka, and returns a function that reads them.
func kafkaFlags(command *cobra.Command) func() (config.Kafka, error) {
	brokers := command.Flags().StringSlice("brokers", nil, "Kafka's `addresses`")
	path := command.Flags().String("config", "", "take the brokers, TLS and login from the kafka section of this `file`")
	return func() (kafka config.Kafka, err error) {
		if *path != "" {
			text, err := os.ReadFile(*path)
			if err != nil {
				return kafka, err
			}
			if kafka, err = config.LoadKafka(*path, text); err != nil {
				return kafka, err
			}
			if kafka.Brokers == nil && *brokers == nil {
				return kafka, fmt.Errorf("%s has no kafka.brokers; add them, or give --brokers", *path)
			}
		}
		if *brokers != nil {
			kafka.Brokers = *brokers
		}
		return kafka, nil
	}
}

func warnOf(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(os.Stderr, "warning:", warning)
	}
}

func sendFiles(ctx context.Context, producer *produce.Producer, paths []string, options datafile.Options) error {
	// Every file is read first, so that a bad one is found before anything is sent.
	var files []*produce.File
	var total, sent int64
	for _, path := range paths {
		done := working("reading " + path)
		file, err := produce.ReadFile(ctx, path, options)
		if done(); err != nil {
			return err
		}
		warnOf(file.Warnings)
		files, total = append(files, file), total+file.Rows
	}
	bar := progressbar.DefaultSilent(total)
	if onTerminal() && total > 0 {
		bar = progressbar.Default(total, "sending")
	}
	for _, file := range files {
		err := producer.SendFile(ctx, file, func(count int) {
			sent += int64(count)
			_ = bar.Set64(sent) // only for show
		})
		if err != nil {
			return fmt.Errorf("%s, after %s rows in all: %w", file.Path, humanize.Comma(sent), err)
		}
	}
	fmt.Printf("sent %s rows\n", humanize.Comma(sent))
	return nil
}

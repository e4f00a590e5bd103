package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/stratad/stratad/config"
	"github.com/stratad/stratad/internal/produce"
)

func init() { commands = append(commands, produceCommand) }

func produceCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "produce FILE...", Short: "Send the rows of CSV, JSON Lines or Parquet files to Kafka as JSON", Args: cobra.MinimumNArgs(1),
		Example: "  stratad produce --brokers 127.0.0.1:9092 --topic flights flights.parquet",
	}
	brokers := command.Flags().StringSlice("brokers", nil, "Kafka's `addresses`")
	topic := command.Flags().String("topic", "", "the `topic` to send to")
	require(command, "brokers", "topic")
	command.RunE = action(func(ctx context.Context, paths []string) error {
		producer, err := produce.Open(config.Kafka{Brokers: *brokers}, *topic)
		if err != nil {
			return err
		}
		return errors.Join(sendFiles(ctx, producer, paths), producer.Close())
	})
	return command
}

func sendFiles(ctx context.Context, producer *produce.Producer, paths []string) error {
	// Every file is read first, so that a bad one is found before anything is sent.
	var queries []string
	var total, sent int64
	for _, path := range paths {
		messages, err := produce.FileMessages(path)
		if err != nil {
			return err
		}
		count, err := producer.Count(ctx, messages)
		if err != nil {
			return fmt.Errorf("read %s: %w", path, err)
		}
		queries, total = append(queries, messages), total+count
	}
	bar := progressbar.DefaultSilent(total)
	if onTerminal() && total > 0 {
		bar = progressbar.Default(total, "sending")
	}
	for i, messages := range queries {
		err := producer.Send(ctx, messages, func(count int) {
			sent += int64(count)
			_ = bar.Set64(sent) // only for show
		})
		if err != nil {
			return fmt.Errorf("%s, after %s rows in all: %w", paths[i], humanize.Comma(sent), err)
		}
	}
	fmt.Printf("sent %s rows\n", humanize.Comma(sent))
	return nil
}

package ingest

import (
	"context"
	"fmt"
	"strings"

	"github.com/stratad/stratad/basetable"
	"github.com/stratad/stratad/internal/ingest/kafka"
)

// gap is where Kafka no longer has what follows the stored offsets. The zero value is none.
type gap struct {
	// remedy says what going on does.
	cause, remedy string
	beyond        offsets
}

func (in *Ingester) haltAt(g gap) error {
	return halt{fmt.Errorf("%s; `stratad resume %s --accept-loss` %s", g.cause, in.Table.Name, g.remedy)}
}

// CheckGap returns why a table that has stopped would stop again, if Kafka can tell.
func (in *Ingester) CheckGap(ctx context.Context) error {
	client := kafka.NewClient(in.Kafka, in.Table.Topic)
	defer client.Reset()
	stored, _ := in.storedOffsets(ctx)
	if partitions, _ := client.Partitions(ctx, in.Table.Topic); len(stored) > 0 && len(partitions) > 0 {
		if g, _ := in.findGap(ctx, client, partitions, stored); g.cause != "" {
			return in.haltAt(g)
		}
	}
	return nil
}

func positionOf(o basetable.Offset) kafka.Position {
	return kafka.Position{Next: o.Next, LeaderEpoch: o.LeaderEpoch}
}

func (in *Ingester) findGap(
	ctx context.Context, client *kafka.Client, partitions []kafka.Partition, stored offsets,
) (gap, error) {
	was, is := stored[0].TopicID, partitions[0].TopicID.String()
	anew := func(evidence string) (gap, error) {
		beyond, err := startAt(ctx, client, partitions, stored, kafka.Earliest)
		return gap{
			cause: fmt.Sprintf("topic %s was deleted and made again, or this is another cluster (%s)",
				in.Table.Topic, evidence),
			remedy: "keeps the rows so far and reads the new topic from its start", beyond: beyond,
		}, err
	}
	if was != "" && is != "" && was != is {
		return anew(fmt.Sprintf("its ID was %s and is %s", was, is))
	}
	// A partition that cannot be asked now must not hold up the others. Its first fetch finds any gap.
	firsts, _ := offsetsAt(ctx, client, partitions, kafka.Earliest)
	ends, _ := offsetsAt(ctx, client, partitions, kafka.LogEnd)
	kept, _ := askEach(partitions, func(p kafka.Partition) (int64, error) {
		return client.Kept(ctx, p, positionOf(stored.of(p)))
	})
	var causes []string
	beyond, rewound := offsets{}, false
	for i, p := range partitions {
		at := stored.of(p)
		short := ends[i] >= 0 && ends[i] < at.Next
		switch {
		case short && (was == "" || is == ""):
			return anew(fmt.Sprintf("%s ends at offset %d, and %d were read", p, ends[i], at.Next))
		case kept[i] >= 0 && kept[i] < at.Next:
			causes = append(causes, fmt.Sprintf("the log of %s was cut at or before offset %d after %d were read, "+
				"as by an unclean leader election: the brokers have lost messages", p, kept[i], at.Next))
			at.Next, rewound = max(kept[i], firsts[i]), true
		case short:
			causes = append(causes, fmt.Sprintf("%s ends at offset %d, and %d were read: "+
				"the brokers have lost messages", p, ends[i], at.Next))
			at.Next, rewound = ends[i], true
		case at.Next < firsts[i]:
			causes = append(causes, fmt.Sprintf("retention dropped offsets %d to %d of %s before they were read",
				at.Next, firsts[i]-1, p))
			at.Next = firsts[i]
		default:
			beyond[p.Index] = at
			continue
		}
		at.LeaderEpoch = basetable.NoLeaderEpoch
		beyond[p.Index] = at
	}
	if causes == nil {
		return gap{}, nil
	}
	if rewound {
		// Offsets will come a second time, and must not give the same priorities.
		for index, at := range beyond {
			at.Epoch++
			beyond[index] = at
		}
	}
	if len(causes) > 3 {
		causes = append(causes[:3], fmt.Sprintf("%d more partitions have gaps", len(causes)-3))
	}
	return gap{cause: strings.Join(causes, ", and "), remedy: "goes on with what Kafka still has", beyond: beyond}, nil
}

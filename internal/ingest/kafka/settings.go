package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Compacted reports whether the cluster keeps only the last message for each key of a topic.
func (c *Client) Compacted(ctx context.Context, topic string) (bool, error) {
	const policy = "cleanup.policy"
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: []string{policy}},
	}
	response, err := ask[*kmsg.DescribeConfigsResponse](ctx, c, anyBroker, request, 4)
	switch {
	case err != nil:
	case len(response.Resources) != 1:
		err = errors.New("the broker gave none")
	default:
		err = kerr.ErrorForCode(response.Resources[0].ErrorCode)
	}
	if err != nil {
		return false, fmt.Errorf("read the %s of %s: %w", policy, topic, err)
	}
	for _, setting := range response.Resources[0].Configs {
		if setting.Name == policy && setting.Value != nil {
			return strings.Contains(*setting.Value, "compact"), nil
		}
	}
	return false, nil
}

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
	policy, err := c.setting(ctx, topic, "cleanup.policy")
	return strings.Contains(policy, "compact"), err
}

// keepsTimestamps reports whether a topic is known to keep those that producers give, and not to set its own.
func (c *Client) keepsTimestamps(ctx context.Context, topic string) bool {
	kind, err := c.setting(ctx, topic, "message.timestamp.type")
	return err == nil && kind == "CreateTime"
}

// setting returns one of a topic's, or "".
func (c *Client) setting(ctx context.Context, topic, name string) (string, error) {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: []string{name}},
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
		return "", fmt.Errorf("read the %s of %s: %w", name, topic, err)
	}
	for _, setting := range response.Resources[0].Configs {
		if setting.Name == name && setting.Value != nil {
			return *setting.Value, nil
		}
	}
	return "", nil
}

package archive

import (
	"fmt"
	"strings"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// codec compresses what the archive stores.
type codec struct {
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func newCodec() (*codec, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil)
	return &codec{encoder: encoder, decoder: decoder}, err
}

func (c *codec) pack(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	const usualRatio = 3
	return c.encoder.EncodeAll(data, make([]byte, 0, len(data)/usualRatio))
}

func (c *codec) unpack(packed []byte) ([]byte, error) {
	data, err := c.decoder.DecodeAll(packed, nil)
	if err != nil {
		return nil, fmt.Errorf("stored content is damaged: %w", err)
	}
	return data, nil
}

// Every run reads all the links of a site, so they get a codec that is quick on short input.
func packLinks(links []string) []byte {
	if len(links) == 0 {
		return nil
	}
	return s2.Encode(nil, []byte(strings.Join(links, "\n")))
}

func unpackLinks(packed []byte) ([]string, error) {
	data, err := s2.Decode(nil, packed)
	if err != nil {
		return nil, fmt.Errorf("stored links are damaged: %w", err)
	}
	return strings.Split(string(data), "\n"), nil
}

package archive

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// codec compresses what the archive stores.
type codec struct {
	// packers are pooled, so that a batch uses the same one throughout and its tables stay in the processor's cache.
	packers sync.Pool
	decoder *zstd.Decoder
}

// packer is an encoder with its working memory.
type packer struct {
	encoder *zstd.Encoder
	in, out []byte
}

// maxPooledBytes keeps one huge page from holding its memory for good.
const maxPooledBytes = 4 << 20

func newPacker() any {
	// The options are fixed and valid, and nothing else can fail.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithEncoderConcurrency(1))
	return &packer{encoder: encoder}
}

func newCodec() (*codec, error) {
	decoder, err := zstd.NewReader(nil)
	return &codec{packers: sync.Pool{New: newPacker}, decoder: decoder}, err
}

func (c *codec) pack(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	p := c.packers.Get().(*packer)
	p.out = p.encoder.EncodeAll(data, p.out[:0])
	return c.finish(p)
}

func (c *codec) packText(text string) []byte {
	if text == "" {
		return nil
	}
	p := c.packers.Get().(*packer)
	p.in = append(p.in[:0], text...)
	p.out = p.encoder.EncodeAll(p.in, p.out[:0])
	return c.finish(p)
}

// finish returns a packer's output, and the packer to the pool.
func (c *codec) finish(p *packer) []byte {
	packed := bytes.Clone(p.out)
	if cap(p.in)+cap(p.out) <= maxPooledBytes {
		c.packers.Put(p)
	}
	return packed
}

func (c *codec) unpack(packed []byte) ([]byte, error) {
	data, err := c.decoder.DecodeAll(packed, nil)
	if err != nil {
		return nil, fmt.Errorf("stored content is damaged: %w", err)
	}
	return data, nil
}

// Every run reads all the links of a site, so they get a codec that is quick on short input.
func (c *codec) packLinks(links []string) []byte {
	if len(links) == 0 {
		return nil
	}
	p := c.packers.Get().(*packer)
	p.in = append(p.in[:0], links[0]...)
	for _, link := range links[1:] {
		p.in = append(append(p.in, '\n'), link...)
	}
	p.out = s2.Encode(p.out[:cap(p.out)], p.in)
	return c.finish(p)
}

func unpackLinks(packed []byte) ([]string, error) {
	data, err := s2.Decode(nil, packed)
	if err != nil {
		return nil, fmt.Errorf("stored links are damaged: %w", err)
	}
	return strings.Split(string(data), "\n"), nil
}

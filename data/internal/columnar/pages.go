package columnar

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/dppfit/dppfit/data/internal/grid"
)

// A chunk is a column's pages in one row group.
type chunk struct {
	file        File
	meta        *metadata.ColumnChunkMetaData
	codecs      *codecs
	offset      int64 // of the next page
	unread      int64 // levels in the pages to come
	inPage      int64 // levels left in this one
	dictionary  []grid.Value
	repetitions hybrid
	definitions hybrid
	values      func() grid.Value
}

func (c *chunk) start(f File, meta *metadata.ColumnChunkMetaData, codecs *codecs) {
	*c = chunk{file: f, meta: meta, codecs: codecs, offset: meta.DataPageOffset(), unread: meta.NumValues()}
	if at := meta.DictionaryPageOffset(); meta.HasDictionaryPage() && at > 0 && at < c.offset {
		c.offset = at
	}
}

// Fields of parquet.thrift's PageHeader. Those of an inner struct are numbered
// ten times its own field plus theirs.
const (
	pageType, pageSize, pageStoredSize, pageCRC = 1, 2, 3, 4
	v1Levels, v1Encoding                        = 51, 52
	v1DefinitionEncoding, v1RepetitionEncoding  = 53, 54
	dictionaryLength                            = 71
	v2Levels, v2Encoding                        = 81, 84
	v2DefinitionBytes, v2RepetitionBytes        = 85, 86
	v2Compressed                                = 87

	dataPageV1, dictionaryPage, dataPageV2 = 0, 2, 3
)

// nextPage moves to the next page that holds levels.
func (l *leaf) nextPage() {
	for l.inPage == 0 {
		must(l.unread > 0, "a column is shorter than its row group")
		header, stored := l.readPage()
		size := header[pageSize]
		must(size >= 0 && size <= l.meta.TotalUncompressedSize(), "a page is larger than its column")
		var encoding int64
		var data []byte
		switch header[pageType] {
		case dictionaryPage:
			l.readDictionary(l.codecs.decompress(l.meta.Compression(), stored, size), header[dictionaryLength])
			continue
		case dataPageV1:
			l.inPage, encoding = header[v1Levels], header[v1Encoding]
			data = l.codecs.decompress(l.meta.Compression(), stored, size)
			l.repetitions, data = levelsV1(data, l.MaxRepetitionLevel(), header[v1RepetitionEncoding])
			l.definitions, data = levelsV1(data, l.MaxDefinitionLevel(), header[v1DefinitionEncoding])
		case dataPageV2:
			l.inPage, encoding = header[v2Levels], header[v2Encoding]
			split, end := header[v2RepetitionBytes], header[v2RepetitionBytes]+header[v2DefinitionBytes]
			l.repetitions, l.definitions = levels(stored[:split], l.MaxRepetitionLevel()), levels(stored[split:end], l.MaxDefinitionLevel())
			if data = stored[end:]; header[v2Compressed] != 0 {
				data = l.codecs.decompress(l.meta.Compression(), data, size-end)
			}
		default:
			continue
		}
		must(l.inPage >= 0 && l.inPage <= l.unread, "a page is longer than its column")
		l.unread -= l.inPage
		// A page of nulls may lack even the header of its encoding, so wait for a value.
		l.values = func() grid.Value {
			l.values = l.decoder(parquet.Encoding(encoding), data)
			return l.values()
		}
	}
}

func (l *leaf) readDictionary(data []byte, n int64) {
	must(n >= 0 && (n <= int64(len(data)) || n <= 2), "a dictionary is longer than its page")
	next := l.decoder(parquet.Encodings.Plain, data)
	l.dictionary = make([]grid.Value, n)
	for i := range l.dictionary {
		l.dictionary[i] = next()
	}
}

func levels(data []byte, highest int16) hybrid {
	return hybrid{data: data, width: uint(bits.Len16(uint16(highest)))}
}

func levelsV1(data []byte, highest int16, encoding int64) (hybrid, []byte) {
	if highest == 0 {
		return hybrid{}, data
	}
	must(parquet.Encoding(encoding) == parquet.Encodings.RLE, "its levels have an obsolete encoding")
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return levels(data[4:end], highest), data[end:]
}

func (c *chunk) readPage() (header map[int]int64, stored []byte) {
	must(c.offset >= 0, "a page lies before its start")
	section := io.NewSectionReader(c.file, c.offset, c.file.Size()-c.offset)
	buffered := bufio.NewReaderSize(section, 512)
	header = map[int]int64{v2Compressed: 1}
	readNumbers(compactProtocol(buffered, section.Size()), header, 0)
	read, _ := section.Seek(0, io.SeekCurrent)
	c.offset += read - int64(buffered.Buffered())
	stored = bytesAt(c.file, c.offset, header[pageStoredSize])
	c.offset += int64(len(stored))
	if sum, has := header[pageCRC]; has {
		must(uint32(sum) == crc32.ChecksumIEEE(stored), "a page fails its checksum")
	}
	return header, stored
}

// codecs keeps what is worth keeping between pages.
type codecs struct{ zstd *zstd.Decoder }

const lz4Raw compress.Compression = 7

func (c *codecs) decompress(codec compress.Compression, stored []byte, size int64) []byte {
	if codec == compress.Codecs.Uncompressed || size == 0 {
		return stored
	}
	checkExpansion(int64(len(stored)), size)
	data := make([]byte, size)
	var err error
	switch codec {
	case compress.Codecs.Zstd:
		if c.zstd == nil {
			c.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
			check(err)
		}
		data, err = c.zstd.DecodeAll(stored, data[:0])
	case lz4Raw, compress.Codecs.Lz4:
		data, err = unLZ4(data, stored, codec != lz4Raw)
	default:
		if declared, _ := binary.Uvarint(stored); codec == compress.Codecs.Snappy {
			must(declared == uint64(size), "a page has two sizes")
		}
		decoder, err := compress.GetCodec(codec)
		if err != nil {
			panic(failure{fmt.Errorf("it is compressed with %v, which is not supported; write it with zstd or snappy", codec)})
		}
		data = decoder.Decode(data, stored)
	}
	check(err)
	must(int64(len(data)) == size, "a page has the wrong size")
	return data
}

// unLZ4 decompresses one block or, if they may be there, Hadoop's frames of them.
func unLZ4(data, stored []byte, framed bool) ([]byte, error) {
	done := 0
	for rest := stored; framed && len(rest) > 8; {
		end := 8 + int(binary.BigEndian.Uint32(rest[4:]))
		if end > len(rest) {
			break
		}
		n, err := lz4.UncompressBlock(rest[8:end], data[done:])
		if err != nil || n != int(binary.BigEndian.Uint32(rest)) {
			break
		}
		if done, rest = done+n, rest[end:]; len(rest) == 0 {
			return data[:done], nil
		}
	}
	n, err := lz4.UncompressBlock(stored, data)
	return data[:n], err
}

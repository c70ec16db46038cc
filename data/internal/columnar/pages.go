package columnar

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/metadata"
	"github.com/apache/arrow/go/v17/parquet/schema"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// pages hands the pages of one column of a row group to Arrow's column reader.
// Arrow's own page reader lacks LZ4, ignores checksums, and allocates whatever a page declares.
type pages struct {
	file.PageReader // for the methods that a column reader does not call
	source          File
	column          *schema.Column
	meta            *metadata.ColumnChunkMetaData
	offset          int64 // of the next page
	unread          int64 // levels in the pages to come
	entries         int64 // of the dictionary
	page            file.Page
}

// Fields of parquet.thrift's PageHeader, as readNumbers numbers them, and its types of page.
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

// What Parquet has gained since Arrow v17.
const (
	byteStreamSplit parquet.Encoding     = 9
	lz4Raw          compress.Compression = 7
)

func (p *pages) Page() file.Page { return p.page }

func (*pages) Err() error { return nil } // a failure panics, for guard

// Next moves to the next dictionary, or the next page that holds levels.
func (p *pages) Next() bool {
	for p.unread > 0 {
		header, stored := p.read()
		size := header[pageSize]
		switch kind := header[pageType]; {
		case kind == dictionaryPage:
			values, _ := p.decodable(p.decompress(stored, size), parquet.Encodings.Plain, 0)
			p.entries = header[dictionaryLength]
			must(p.entries >= 0 && p.entries <= 8*int64(len(values)), "a dictionary is longer than its page")
			p.page = file.NewDictionaryPage(memory.NewBufferBytes(values), int32(p.entries), parquet.Encodings.Plain)
			return true
		case kind == dataPageV1 && header[v1Levels] != 0:
			repetitions, rest := cutLevels(p.decompress(stored, size), p.column.MaxRepetitionLevel(), header[v1RepetitionEncoding])
			definitions, values := cutLevels(rest, p.column.MaxDefinitionLevel(), header[v1DefinitionEncoding])
			p.setData(header[v1Levels], header[v1Encoding], repetitions, definitions, values)
			return true
		case kind == dataPageV2 && header[v2Levels] != 0:
			split, end := header[v2RepetitionBytes], header[v2RepetitionBytes]+header[v2DefinitionBytes]
			values := stored[end:]
			if header[v2Compressed] != 0 {
				values = p.decompress(values, size-end)
			}
			p.setData(header[v2Levels], header[v2Encoding], stored[:split], stored[split:end], values)
			return true
		}
	}
	return false
}

func (p *pages) read() (header map[int]int64, stored []byte) {
	must(p.offset >= 0, "a page lies before its start")
	section := io.NewSectionReader(p.source, p.offset, p.source.Size()-p.offset)
	buffered := bufio.NewReader(section)
	header = map[int]int64{v2Compressed: 1}
	readNumbers(compactProtocol(buffered, section.Size()), header, 0)
	read, _ := section.Seek(0, io.SeekCurrent)
	p.offset += read - int64(buffered.Buffered())
	stored = bytesAt(p.source, p.offset, header[pageStoredSize])
	p.offset += int64(len(stored))
	sum, hasSum := header[pageCRC]
	must(!hasSum || uint32(sum) == crc32.ChecksumIEEE(stored), "a page fails its checksum")
	must(header[pageSize] <= p.meta.TotalUncompressedSize(), "a page is larger than its column")
	return header, stored
}

// cutLevels parts the levels at the start of a page of version 1 from the rest.
func cutLevels(data []byte, highest int16, encoding int64) (levels, rest []byte) {
	if highest == 0 {
		return nil, data
	}
	if parquet.Encoding(encoding) != parquet.Encodings.RLE {
		unsupported("an obsolete encoding of nulls and lists")
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:]
}

func (p *pages) setData(levels, stated int64, repetitions, definitions, values []byte) {
	must(levels > 0 && levels <= p.unread, "a page is longer than its column")
	p.unread -= levels
	// Arrow's reader loops for ever on a page that yields nothing. So every page has definitions, and enough.
	if p.column.MaxDefinitionLevel() == 0 {
		definitions = append(binary.AppendUvarint(nil, 2*uint64(levels)), 1)
	}
	for runs, found := definitions, int64(0); found < levels; {
		_, count, rest := cutRun(runs, bits.Len16(uint16(max(1, p.column.MaxDefinitionLevel()))))
		must(0 < count && count <= math.MaxInt32, "a page has too few levels")
		runs, found = rest, found+int64(count)
	}
	values, encoding := p.decodable(values, parquet.Encoding(stated), levels)
	data := memory.NewBufferBytes(slices.Concat(repetitions, definitions, values))
	p.page = file.NewDataPageV2(data, int32(levels), 0, 0, encoding, int32(len(definitions)), int32(len(repetitions)), 0, false)
}

// cutRun parts the first run from the rest. It holds count values of a width, packed or as one that repeats.
func cutRun(runs []byte, width int) (run []byte, count int, rest []byte) {
	header, n := binary.Uvarint(runs)
	must(0 < n && n <= binary.MaxVarintLen32, "a page ends early")
	count, size := int(header/2), (width+7)/8
	if header%2 == 1 {
		count, size = 8*count, count*width
	}
	if n+size > len(runs) {
		return runs[n:], 0, nil
	}
	return runs[n : n+size], count, runs[n+size:]
}

// checkIndices refuses an index far beyond the dictionary, for which Arrow would allocate room.
func (p *pages) checkIndices(width int, runs []byte) {
	const harmlessBits = 16
	needed := max(harmlessBits, bits.Len(uint(p.entries)))
	for width > needed && len(runs) > 0 {
		var run []byte
		run, _, runs = cutRun(runs, width)
		for bit := range 8 * len(run) {
			must(bit%width < needed || run[bit/8]>>(bit%8)&1 == 0, "an index lies beyond its dictionary")
		}
	}
}

// decodable returns at most so many values in a form that Arrow decodes, and safely.
func (p *pages) decodable(values []byte, encoding parquet.Encoding, most int64) ([]byte, parquet.Encoding) {
	isFixed, width := p.column.PhysicalType() == parquet.Types.FixedLenByteArray, p.column.PhysicalType().ByteSize()
	if isFixed {
		width = p.column.TypeLength()
	}
	switch {
	case len(values) == 0: // a page of nulls may lack even the header of its encoding
		return nil, parquet.Encodings.Plain
	case encoding > byteStreamSplit:
		unsupported(fmt.Sprint("the new encoding ", int(encoding)))
	case encoding == byteStreamSplit: // as DuckDB writes numbers
		joined, n := make([]byte, len(values)), len(values)/width
		for at, b := range values {
			joined[at%n*width+at/n] = b
		}
		values, encoding = joined, parquet.Encodings.Plain
	case encoding == parquet.Encodings.RLEDict, encoding == parquet.Encodings.PlainDict:
		p.checkIndices(int(values[0]), values[1:])
	case encoding == parquet.Encodings.DeltaBinaryPacked, encoding == parquet.Encodings.DeltaLengthByteArray:
		skipDeltas(values, most)
	case encoding == parquet.Encodings.DeltaByteArray:
		skipDeltas(skipDeltas(values, most), most)
	}
	if !isFixed || encoding != parquet.Encodings.Plain {
		return values, encoding
	}
	// Arrow has DeltaByteArray only for arrays of any length, so fixed ones are read as those.
	var prefixed []byte
	for value := range slices.Chunk(values, width) {
		prefixed = append(binary.LittleEndian.AppendUint32(prefixed, uint32(width)), value...)
	}
	return prefixed, encoding
}

// skipDeltas returns what follows blocks of packed differences, and checks the counts that Arrow will allocate.
func skipDeltas(data []byte, most int64) []byte {
	next := func() uint64 {
		value, n := binary.Uvarint(data)
		must(n > 0, "a page ends early")
		data = data[n:]
		return value
	}
	perBlock, miniblocks, count, _ := next(), next(), next(), next()
	const maxBlock = 1 << 16 // writers use 128 to 2,048
	must(count <= uint64(most) && miniblocks <= perBlock && perBlock <= maxBlock, "a page has more differences than values")
	checkExpansion(int64(len(data)), 4*most)
	for covered := uint64(1); covered < count; {
		next() // the least difference
		widths := data[:miniblocks]
		data = data[miniblocks:]
		for m := 0; m < len(widths) && covered < count; m++ {
			data = data[min(perBlock/miniblocks*uint64(widths[m])/8, uint64(len(data))):]
			covered += perBlock / miniblocks
		}
	}
	return data
}

// unzstd never unpacks beyond the room that it is given.
var unzstd = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) })

func (p *pages) decompress(stored []byte, size int64) []byte {
	codec := p.meta.Compression()
	if codec == compress.Codecs.Uncompressed || size == 0 {
		return stored[:size]
	}
	checkExpansion(int64(len(stored)), size)
	data := make([]byte, size)
	switch codec {
	case compress.Codecs.Zstd:
		data = checked(checked(unzstd()).DecodeAll(stored, data[:0]))
	case lz4Raw, compress.Codecs.Lz4:
		data = unLZ4(data, stored, codec != lz4Raw)
	default:
		declared, _ := binary.Uvarint(stored)
		must(codec != compress.Codecs.Snappy || declared == uint64(size), "a page has two sizes")
		decoder, err := compress.GetCodec(codec)
		if err != nil {
			unsupported(fmt.Sprint("the compression ", codec))
		}
		data = decoder.Decode(data, stored)
	}
	must(int64(len(data)) == size, "a page has the wrong size")
	return data
}

// unLZ4 decompresses one block or, if they may be there, Hadoop's frames of them.
func unLZ4(data, stored []byte, framed bool) []byte {
	done := 0
	for rest := stored; framed && len(rest) > 8; {
		end := 8 + int(binary.BigEndian.Uint32(rest[4:]))
		n, err := lz4.UncompressBlock(rest[8:min(end, len(rest))], data[done:])
		if end > len(rest) || err != nil || n != int(binary.BigEndian.Uint32(rest)) {
			break
		}
		done, rest = done+n, rest[end:]
		if len(rest) == 0 {
			return data[:done]
		}
	}
	return data[:checked(lz4.UncompressBlock(stored, data))]
}

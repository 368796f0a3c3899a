import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { Update } from '../messages';

/**
 * The server marks a frame as a cut by appending a second `frame`, which Protobuf says to merge with
 * the first. The generated code would keep only the last, so the pieces are joined beforehand.
 */
export function decodeUpdate(bytes: Uint8Array): Update {
  const pieces: { field: number; body: Uint8Array }[] = [];
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
    const [field, type] = reader.tag();
    if (type === WireType.LengthDelimited) pieces.push({ field, body: reader.bytes() });
    else reader.skip(type, field);
  }
  if (pieces.length < 2) return Update.decode(bytes);
  const joined = new BinaryWriter();
  for (const field of new Set(pieces.map((piece) => piece.field))) {
    joined.tag(field, WireType.LengthDelimited).fork();
    for (const piece of pieces) if (piece.field === field) joined.raw(piece.body);
    joined.join();
  }
  return Update.decode(joined.finish());
}

// The server's messages, as generate.mjs writes them from the .proto files.
export { Access, type Command, type DeepPartial } from '../generated/sinew/v1/control';
export {
  CharacterList,
  MediaList,
  type Medium,
  TakeInfo,
  TakeList,
} from '../generated/sinew/v1/takes';
export { type Order, Upload, UploadList } from '../generated/sinew/v1/uploads';
export { Update, ViewerMessage } from '../generated/sinew/v1/watch';
export type * as body from '../generated/sinew/v1/body';
export type * as scenery from '../generated/sinew/v1/scenery';
export type * as watch from '../generated/sinew/v1/watch';

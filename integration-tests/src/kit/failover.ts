// These live beside the client's own failover tests, which need no real broker and so cannot import the kit.
export {
  bounce,
  creditedLink,
  failure,
  freeze,
  listen as listenForBodies,
  startPeer,
  takeDown,
  watch as watchConnection,
} from '../../../packages/client/test/failover/watched';

// Every use that the gate makes of rhea's and rhea-promise's internals is in this folder. It replaces members of the
// application's own objects, one instance at a time, and changes no prototype.

export { LinkTap } from './link-tap';
export { catchLink, checkInternals, eventsOf, type LinkEvents, linkOf } from './members';
export { ReceiverWatch, rheaParentOf } from './receiver-watch';

// Imported first, because loading the server's modules already grows the heap.
import { tuneGarbageCollector, unsetAllocatorTunables } from '../host/system/runtime-tuning.ts';

tuneGarbageCollector();
unsetAllocatorTunables();

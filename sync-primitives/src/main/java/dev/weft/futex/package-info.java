/** Waiting on a word of memory, as WebAssembly and Linux define it, for those who build runtimes. */
@NullMarked
package dev.weft.futex;

import org.jspecify.annotations.NullMarked;

/** TCP sockets that wait as Weft's primitives do. Start at {@link dev.weft.net.Net}. */
@NullMarked
package dev.weft.net;

import org.jspecify.annotations.NullMarked;

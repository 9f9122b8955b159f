/** The tracer's buffer, the timeline made from it, and the two file formats. It knows nothing of the run loop. */
@NullMarked
package dev.weft.internal.trace;

import org.jspecify.annotations.NullMarked;

/** What a task runs on, one engine per backend. Engines know neither the public types nor the run loop. */
@NullMarked
package dev.weft.internal.engine;

import org.jspecify.annotations.NullMarked;

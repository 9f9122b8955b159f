/** What a scheduler's tasks are doing and waiting for. Weft alone implements these interfaces, and may add methods. */
@NullMarked
package dev.weft.diagnostics;

import org.jspecify.annotations.NullMarked;

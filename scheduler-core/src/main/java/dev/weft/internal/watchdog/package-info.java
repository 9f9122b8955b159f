/**
 * Notices stalls, cycles and long waits, from threads of its own.
 *
 * <p>It may use every package that runs or describes tasks. It ends a scheduler only through its failures and life cycle.
 */
@NullMarked
package dev.weft.internal.watchdog;

import org.jspecify.annotations.NullMarked;

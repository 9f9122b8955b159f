/**
 * What {@code races()} does at each probe: it offers switches, and catches data races in the act.
 *
 * <p>A race is one task arriving at a location while another is paused just before it, and one of them writing. Either
 * could go next, so nothing orders them. No synchronization has to be understood, and none can be misunderstood.
 */
@NullMarked
package dev.weft.test.internal.races;

import org.jspecify.annotations.NullMarked;

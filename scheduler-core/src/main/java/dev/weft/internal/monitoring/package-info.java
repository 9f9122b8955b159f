/**
 * The Flight Recorder's events and the JMX bean. Both of their modules are optional.
 *
 * <p>It never sees a live task, and may use {@code report} and the packages below that.
 */
@NullMarked
package dev.weft.internal.monitoring;

import org.jspecify.annotations.NullMarked;

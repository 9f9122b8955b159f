/** Flight Recorder events and JMX. Each is left out where the runtime lacks its module. */
@NullMarked
package dev.weft.internal.monitoring;

import org.jspecify.annotations.NullMarked;

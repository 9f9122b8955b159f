package dev.weft.examples.service;

import dev.weft.Scheduler;
import dev.weft.diagnostics.Counters;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.function.ToDoubleFunction;

/** What /metrics shows. Reading it pauses no task. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Scheduler scheduler;

    Metrics(Scheduler scheduler, OrderDesk desk) {
        this.scheduler = scheduler;
        Gauge.builder("orders.queued", desk::queued).register(registry);
        gauge("weft.tasks.live", Counters::getLiveTasks);
        gauge("weft.tasks.ready", Counters::getRunQueueLength);
        gauge("weft.blocking.pending", Counters::getPendingBlockingCalls);
        counter("weft.switches", Counters::getSwitches);
        counter("weft.stalls", Counters::getStalls);
        counter("weft.suspicions", Counters::getSuspicions);
        counter("weft.failures", Counters::getFailures);
    }

    private void gauge(String name, ToDoubleFunction<Counters> count) {
        Gauge.builder(name, () -> count.applyAsDouble(scheduler.counters())).register(registry);
    }

    private void counter(String name, ToDoubleFunction<Counters> count) {
        FunctionCounter.builder(name, scheduler, source -> count.applyAsDouble(source.counters()))
                .register(registry);
    }

    void answered(int status, Duration took) {
        registry.timer("http.server.requests", "status", String.valueOf(status)).record(took);
    }

    String scrape() {
        return registry.scrape();
    }
}

package dev.weft.examples.service;

import static dev.weft.Weft.await;
import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.ValueBody;
import dev.weft.scope.Group;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One line on the builder keeps a trace of the real SDK whole. */
class OpenTelemetryTest {
    private final List<SpanData> ended = new CopyOnWriteArrayList<>();
    private final SdkTracerProvider provider = SdkTracerProvider.builder()
            .addSpanProcessor(SimpleSpanProcessor.create(new Collector()))
            .build();
    private final Tracer tracer = provider.get("test");

    @AfterEach
    void closeProvider() {
        provider.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    void oneTraceGoesThroughGoAGroupSubmitAndBlocking(Backend backend) throws Exception {
        Scheduler.builder()
                .backend(backend)
                .decorate(work -> Context.current().wrap(work))
                .run(this::request);

        assertThat(ended).extracting(SpanData::getName).containsExactly("blocking", "submit", "group", "go", "request");
        assertThat(ended)
                .extracting(SpanData::getTraceId)
                .containsOnly(ended.getLast().getTraceId());
        for (int i = 1; i < ended.size(); i++) {
            assertThat(ended.get(i - 1).getParentSpanId())
                    .isEqualTo(ended.get(i).getSpanId());
        }
    }

    @Test
    void withoutTheDecoratorEachStepBeginsATraceOfItsOwn() throws Exception {
        Scheduler.builder().run(this::request);

        assertThat(ended).extracting(SpanData::getTraceId).hasSize(5).doesNotHaveDuplicates();
    }

    private void request() throws Exception {
        ValueBody<Boolean, Exception> query = () -> blocking(() -> span("blocking", () -> true));
        ValueBody<Boolean, Exception> job = () -> await(Scheduler.current().submit(() -> span("submit", query)));
        ValueBody<Boolean, Exception> group = () -> Group.<Boolean, Exception>call(
                members -> members.fork(() -> span("group", job)).await());
        span("request", () -> {
            go(() -> span("go", group)).join();
            return true;
        });
    }

    private boolean span(String name, ValueBody<Boolean, Exception> body) throws Exception {
        Span span = tracer.spanBuilder(name).startSpan();
        try (var _ = span.makeCurrent()) {
            return body.call();
        } finally {
            span.end();
        }
    }

    private final class Collector implements SpanExporter {
        @Override
        public CompletableResultCode export(Collection<SpanData> spans) {
            ended.addAll(spans);
            return CompletableResultCode.ofSuccess();
        }

        @Override
        public CompletableResultCode flush() {
            return CompletableResultCode.ofSuccess();
        }

        @Override
        public CompletableResultCode shutdown() {
            return CompletableResultCode.ofSuccess();
        }
    }
}

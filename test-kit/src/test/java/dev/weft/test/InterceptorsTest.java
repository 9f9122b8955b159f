package dev.weft.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import dev.weft.Weft;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;

/** JUnit's contracts with other extensions. CI runs it on JUnit 6 too. */
class InterceptorsTest {
    private static final String SAMPLE = "Run by the enclosing test";
    private static final List<String> LOG = new CopyOnWriteArrayList<>();
    private static final ScopedValue<String> USER = ScopedValue.newInstance();

    /** Runs one sample, and returns its failure. */
    private static Optional<Throwable> run(Class<?> samples, String method, Class<?>... parameters) {
        LOG.clear();
        return EngineTestKit.engine("junit-jupiter")
                .configurationParameter("junit.jupiter.conditions.deactivate", "org.junit.*DisabledCondition")
                .selectors(selectMethod(samples, method, parameters))
                .execute()
                .allEvents()
                .failed()
                .stream()
                .findFirst()
                .flatMap(event ->
                        event.getRequiredPayload(TestExecutionResult.class).getThrowable());
    }

    static class Logs implements InvocationInterceptor {
        private static void around(Invocation<Void> rest, ReflectiveInvocationContext<Method> call) throws Throwable {
            LOG.add(call.getExecutable().getName() + "/" + call.getArguments().size() + "(");
            rest.proceed();
            LOG.add(")");
        }

        @Override
        public void interceptBeforeEachMethod(
                Invocation<Void> rest, ReflectiveInvocationContext<Method> call, ExtensionContext context)
                throws Throwable {
            around(rest, call);
        }

        @Override
        public void interceptAfterEachMethod(
                Invocation<Void> rest, ReflectiveInvocationContext<Method> call, ExtensionContext context)
                throws Throwable {
            around(rest, call);
        }

        @Override
        public void interceptTestMethod(
                Invocation<Void> rest, ReflectiveInvocationContext<Method> call, ExtensionContext context)
                throws Throwable {
            around(rest, call);
        }

        @Override
        public void interceptTestTemplateMethod(
                Invocation<Void> rest, ReflectiveInvocationContext<Method> call, ExtensionContext context)
                throws Throwable {
            around(rest, call);
        }
    }

    /** Does what the test's name says. */
    static class Acts implements InvocationInterceptor {
        @Override
        public void interceptTestMethod(
                Invocation<Void> rest, ReflectiveInvocationContext<Method> call, ExtensionContext context)
                throws Throwable {
            switch (call.getExecutable().getName()) {
                case "skipped" -> rest.skip();
                case "forgotten" -> {}
                case "doubled" -> {
                    rest.proceed();
                    rest.proceed();
                }
                case "bound" -> ScopedValue.where(USER, "ana").call(rest::proceed);
                default -> {
                    LOG.clear();
                    rest.proceed();
                    assertThat(LOG).as("the order").containsExactly("main", "child");
                }
            }
        }
    }

    @Disabled(SAMPLE)
    static class Bare {
        @WeftTest(runs = 50)
        @ExtendWith(Acts.class)
        void checked() {
            var child = Weft.go(() -> LOG.add("child"));
            Weft.sleep(Duration.ZERO);
            LOG.add("main");
            child.join();
        }

        @WeftTest(runs = 2)
        @ExtendWith({Logs.class, Acts.class})
        void bound() {
            LOG.add(USER.get());
        }

        @WeftTest
        @ExtendWith(Acts.class)
        void skipped() {
            LOG.add("ran");
        }

        @WeftTest
        @ExtendWith(Acts.class)
        void forgotten() {}

        @WeftTest
        @ExtendWith(Acts.class)
        void doubled() {}

        @WeftTest(runs = 2)
        @ExtendWith(Logs.class)
        @ParameterizedTest
        @ValueSource(strings = "x")
        void template(String argument) {
            LOG.add(argument);
        }
    }

    @Test
    void aLaterInterceptorChecksEveryRun() {
        assertThat(run(Bare.class, "checked").orElseThrow())
                .isInstanceOfSatisfying(
                        ExplorationFailure.class,
                        failure -> assertThat(failure.run()).isGreaterThan(1))
                .hasMessageContaining("the order");
    }

    @Test
    void laterInterceptorsNestInTheirOrderOnTheMethodsOwnThread() {
        assertThat(run(Bare.class, "bound")).isEmpty();
        assertThat(String.join("", LOG)).isEqualTo("bound/0(ana)".repeat(2));
    }

    @Test
    void aLaterInterceptorSurroundsEachRunOfATemplate() {
        assertThat(run(Bare.class, "template", String.class)).isEmpty();
        assertThat(String.join("", LOG)).isEqualTo("template/1(x)".repeat(2));
    }

    @Test
    void aLaterInterceptorMustProceedOrSkipExactlyOnce() {
        assertThat(run(Bare.class, "skipped")).isEmpty();
        assertThat(LOG).isEmpty();
        assertThat(run(Bare.class, "forgotten").orElseThrow()).hasMessageContainingAll("never called", "$Acts");
        assertThat(run(Bare.class, "doubled").orElseThrow()).hasMessageContainingAll("more than once", "$Acts");
    }

    @Disabled(SAMPLE)
    static class WithFixture {
        @BeforeEach
        void up() {}

        @AfterEach
        void down(TestInfo info) {}

        @WeftTest(runs = 2)
        @ExtendWith(Logs.class)
        void later() {}

        @ExtendWith(Logs.class)
        @WeftTest(runs = 2)
        void earlier() {}
    }

    @Test
    void interceptorsSeeTheFixtureCallsBetweenRuns() {
        assertThat(run(WithFixture.class, "later")).isEmpty();
        assertThat(String.join("", LOG)).isEqualTo("up/0()later/0()down/1()".repeat(2));
        assertThat(run(WithFixture.class, "earlier")).isEmpty();
        assertThat(String.join("", LOG)).isEqualTo("up/0()earlier/0(down/1()up/0())down/1()");
    }

    @Disabled(SAMPLE)
    static class SlowFixture {
        @BeforeEach
        @Timeout(value = 300, unit = TimeUnit.MILLISECONDS)
        void up() throws InterruptedException {
            if (!LOG.isEmpty()) new CountDownLatch(1).await();
        }

        @WeftTest(runs = 2)
        void body() {
            LOG.add("ran");
        }
    }

    @Test
    void aFixturesTimeoutHoldsBetweenRuns() {
        assertThat(run(SlowFixture.class, "body").orElseThrow()).isInstanceOf(TimeoutException.class);
    }
}

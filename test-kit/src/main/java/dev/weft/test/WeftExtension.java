package dev.weft.test;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;

import java.lang.reflect.Method;
import java.util.List;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;

/** Explores a {@link WeftTest} method in place of JUnit's one call. It keeps no state, so tests may run in parallel. */
final class WeftExtension implements InvocationInterceptor, ExecutionCondition {
    /** JUnit finds a method that is both a test and a template twice, and only the template has the arguments. */
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        String id = context.getUniqueId();
        boolean plain = id.startsWith("/[method:", id.lastIndexOf("/["));
        return plain && isAnnotated(context.getTestMethod(), TestTemplate.class)
                ? ConditionEvaluationResult.disabled("It runs as a template instead")
                : ConditionEvaluationResult.enabled(null);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        explore(invocation, call, context, (other, rest) -> other.interceptTestMethod(rest, call, context));
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        explore(invocation, call, context, (other, rest) -> other.interceptTestTemplateMethod(rest, call, context));
    }

    private void explore(
            Invocation<Void> invocation,
            ReflectiveInvocationContext<Method> call,
            ExtensionContext context,
            InterceptedCall.Interception interception) {
        // JUnit lets an invocation proceed only once, so each run gets a chain of its own.
        invocation.skip();
        Method method = call.getExecutable();
        Explorer.Options options =
                optionsOf(findAnnotation(method, WeftTest.class).orElseThrow());
        options.plan.test =
                FailureReport.selector(context.getRequiredTestClass().getName(), method.getName());
        JupiterRegistry registry = JupiterRegistry.of(context, this);
        Fixture fixture = registry != null ? registry.fixture() : Fixture.withoutInterceptors(context);
        if (registry == null) refuseUnreachableInterceptors(invocation, fixture);
        if (!fixture.isEmpty()) options.plan.reset = fixture::reset;
        List<InvocationInterceptor> inner = registry != null ? registry.inside(this) : List.of();
        Object target = call.getTarget().orElseThrow();
        Object[] arguments = call.getArguments().toArray();
        options.explore(() -> InterceptedCall.make(
                inner, interception, () -> ReflectionSupport.invokeMethod(method, target, arguments)));
    }

    private static void refuseUnreachableInterceptors(Invocation<Void> invocation, Fixture fixture) {
        if (!JupiterRegistry.isInnermost(invocation)) {
            throw new ExtensionConfigurationException(
                    "@WeftTest cannot reach the InvocationInterceptor that is declared"
                            + " after it, which would be skipped. Declare that one first, or "
                            + JupiterRegistry.HOW_TO_OPEN + ".");
        }
        if (!fixture.isEmpty() && JupiterRegistry.isCalledByAnotherInterceptor()) {
            throw new ExtensionConfigurationException("@WeftTest cannot reach this test's InvocationInterceptor, which"
                    + " would miss the @BeforeEach and @AfterEach calls between runs. Call Explorer.explore in a plain"
                    + " @Test, or " + JupiterRegistry.HOW_TO_OPEN + ".");
        }
    }

    private static Explorer.Options optionsOf(WeftTest test) {
        Explorer.Options options = Explorer.options().runs(test.runs()).stepLimit(test.stepLimit());
        if (test.preemptive()) options.preemptive();
        if (test.eagerTimers()) options.eagerTimers();
        if (test.jdkThreads()) options.jdkThreads();
        if (test.races()) options.races();
        for (WeftTest.Race race : test.ignoreRace()) options.ignoreRace(race.type(), race.field());
        if (test.allowLeftovers()) options.allowLeftovers();
        return options;
    }
}

package dev.weft.test;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;

/** One run's call of a test method through interceptors, under JUnit's rule that they proceed or skip exactly once. */
final class InterceptedCall {
    /** Calls the interceptor's method for this kind of test. */
    interface Interception {
        void apply(InvocationInterceptor interceptor, Invocation<Void> rest) throws Throwable;
    }

    private final List<InvocationInterceptor> interceptors;
    private final Interception interception;
    private final Runnable method;
    private volatile boolean decided;

    private InterceptedCall(List<InvocationInterceptor> interceptors, Interception interception, Runnable method) {
        this.interceptors = interceptors;
        this.interception = interception;
        this.method = method;
    }

    /** Makes the call, and throws whatever the method or an interceptor throws. */
    static void make(List<InvocationInterceptor> interceptors, Interception interception, Runnable method) {
        var call = new InterceptedCall(interceptors, interception, method);
        try {
            call.proceedFrom(0);
        } catch (Throwable thrown) {
            InterceptedCall.<RuntimeException>rethrow(thrown);
        }
        if (!call.decided) throw call.misuse("never called proceed or skip");
    }

    @SuppressWarnings("unchecked") // a test may throw any Throwable, and a body declares only Exception
    private static <X extends Throwable> void rethrow(Throwable thrown) throws X {
        throw (X) thrown;
    }

    private void proceedFrom(int position) throws Throwable {
        if (position == interceptors.size()) {
            decide();
            method.run();
            return;
        }
        interception.apply(interceptors.get(position), new Invocation<>() {
            @Override
            public @Nullable Void proceed() throws Throwable {
                proceedFrom(position + 1);
                return null;
            }

            @Override
            public void skip() {
                decide();
            }
        });
    }

    private void decide() {
        if (decided) throw misuse("called proceed or skip more than once");
        decided = true;
    }

    private ExtensionConfigurationException misuse(String fault) {
        return new ExtensionConfigurationException("One of these interceptors " + fault + ": "
                + interceptors.stream().map(each -> each.getClass().getName()).toList());
    }
}

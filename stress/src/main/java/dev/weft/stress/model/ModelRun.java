package dev.weft.stress.model;

import java.io.PrintWriter;
import java.nio.charset.Charset;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs {@link ModelProperties} outside a build. */
public final class ModelRun {
    private ModelRun() {}

    /** Takes the seed and the number of programs for each property. */
    public static void main(String[] args) {
        System.setProperty(ModelProperties.SEED, args[0]);
        System.setProperty(ModelProperties.PROGRAMS, args[1]);
        var listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(ModelProperties.class))
                                .build(),
                        listener);
        TestExecutionSummary summary = listener.getSummary();
        summary.printFailuresTo(new PrintWriter(System.err, true, Charset.defaultCharset()), 10);
        IO.println(summary.getTestsSucceededCount() + " of " + summary.getTestsFoundCount()
                + " properties held, each for " + args[1] + " programs on every backend.");
        System.exit(summary.getTotalFailureCount() == 0 && summary.getTestsSucceededCount() > 0 ? 0 : 1);
    }
}

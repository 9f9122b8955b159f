package dev.weft.stress;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;

/** Shows that the checks can fail, by running them on a copy of Weft with a fault in it. */
record Planting(Path root, Forks forks, PrintWriter out) {
    private static final Duration LIMIT = Duration.ofMinutes(10);

    /** Returns whether the fault was planted, and caught by every check that should. */
    boolean isCaught(Fault fault) throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory(Files.createDirectories(forks.directory()), fault.name() + "-");
        try {
            fault.patch().compile(root, scratch, forks.classPath());
        } catch (Patch.StaleException stale) {
            out.println("  " + fault.name() + ": NOT PLANTED, because " + stale.getMessage());
            return false;
        }
        boolean caughtByAll = true;
        for (Fault.Catcher catcher : fault.catchers()) {
            Forks.Result result = forks.preferring(scratch).run(catcher.check(), LIMIT, _ -> {});
            Matcher symptom = catcher.symptom().matcher(result.output());
            boolean caught = !result.passed() && symptom.find();
            String by = catcher.check().name();
            out.println("  " + fault.name() + ": "
                    + (caught
                            ? "caught by " + by + ": " + symptom.group()
                            : "MISSED by " + by + ". See " + result.log()));
            caughtByAll &= caught;
        }
        return caughtByAll;
    }
}

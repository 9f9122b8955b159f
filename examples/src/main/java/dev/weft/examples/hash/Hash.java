package dev.weft.examples.hash;

import dev.weft.Scheduler;
import dev.weft.examples.Example;
import dev.weft.examples.ExampleFailure;
import java.nio.channels.FileChannel;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@link HashPipeline}. */
@Command(name = "hash", description = "Prints sha256sum's line for each regular file under DIR, hashing in parallel.")
public final class Hash extends Example {
    @Parameters(paramLabel = "DIR", description = "Symbolic links inside it are not followed.")
    private String directory = "";

    @Option(names = "--jobs", paramLabel = "N", defaultValue = "8", description = "Files at a time (default: 8).")
    private int jobs;

    @Override
    protected void run(Scheduler.Builder scheduler) throws ExampleFailure {
        requireRange("--jobs", jobs, 1, 1024);
        if (directory.isEmpty()) throw usageError("DIR is empty. Use . for the current directory.");
        FileEntry root = FileEntry.root(directory);
        scheduler.run(() -> new HashPipeline(jobs, FileChannel::open, System.out, System.err).hashAll(root));
    }
}

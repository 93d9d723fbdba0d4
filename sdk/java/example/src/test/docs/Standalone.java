package docs;

import io.fanfold.worker.*;

public class Standalone {
    public static void main(String[] arguments) throws InterruptedException {
        String key = arguments[0];
        // java-sdk.md: Without Spring
    }
}

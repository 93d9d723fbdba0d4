package docs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.fanfold.spring.*;
import io.fanfold.worker.*;
import io.fanfold.worker.testing.*;
import java.math.BigDecimal;
import java.time.*;
import java.util.*;
import java.util.function.Supplier;
import org.slf4j.*;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** The reader's application. DocsTest puts each example in the place of the comment that names its page and heading. */
@SpringBootApplication
public class Shop {
    private static final Logger log = LoggerFactory.getLogger(Shop.class);

    interface Ledger {
        int close(LocalDate day);
    }

    private final Ledger ledger = LocalDate::getDayOfMonth;

    public static class Order {
        public BigDecimal amount = new BigDecimal("0.10");
    }

    static List<Order> loadOrders() {
        return Arrays.asList(new Order(), new Order(), new Order());
    }

    static BigDecimal settle(Order order) {
        return order.amount;
    }

    // java-sdk.md: Handlers

    // porting.md: From XXL-JOB

    @Bean
    Supplier<Run> startingRuns(FanfoldClient client) {
        Orders.Params params = new Orders.Params();
        long fileId = 7;
        return () -> {
            // java-sdk.md: Starting runs from code
            return ended;
        };
    }

    @Bean
    Runnable testingAJob() {
        return () -> {
            // java-sdk.md: Testing a job
        };
    }
}

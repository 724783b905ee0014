"""Very small, randomly initialised models, saved as the hub saves real ones. Importing this needs torch."""

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from docjury.prompts import Prompts

END = "<end_of_utterance>"
SPECIAL = ["<pad>", END, "<image>", "<fake_token_around_image>", "<global-img>"]
VISION_TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {% for part in m.content %}"
    "{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}" + END + "\n{% endfor %}"
    "{% if add_generation_prompt %}assistant:{% endif %}"
)
TEXT_TEMPLATE = (
    "{% for m in messages %}{{ m.role + '\n' + m.content }}" + END + "\n{% endfor %}"
    "{% if add_generation_prompt %}{{ 'assistant\n' }}{% endif %}"
)
WIDTH = 32


def tokenizer():
    """Its vocabulary is so small that some specialists' names share their first token."""
    core = Tokenizer(models.BPE())
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    learner = trainers.BpeTrainer(
        vocab_size=500,
        special_tokens=SPECIAL,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator(Prompts().templates.values(), learner)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<pad>", eos_token=END)


def _language(words):
    return transformers.LlamaConfig(
        vocab_size=len(words),
        hidden_size=WIDTH,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=8192,
        initializer_range=0.2,
        pad_token_id=0,
        bos_token_id=None,
        eos_token_id=1,
    )


def _saved(folder, model, processor):
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


def vision_model(folder):
    torch.manual_seed(0)
    words = tokenizer()
    pictures = transformers.Idefics3ImageProcessorPil(
        size={"longest_edge": 32}, max_image_size={"longest_edge": 32}, do_image_splitting=False
    )
    processor = transformers.Idefics3Processor(
        pictures, words, image_seq_len=4, chat_template=VISION_TEMPLATE
    )
    sight = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.Idefics3Config(
        vision_config={**sight, "image_size": 32, "patch_size": 8},
        text_config=_language(words).to_dict(),
        image_token_id=words.convert_tokens_to_ids("<image>"),
        pad_token_id=0,
        scale_factor=2,
    )
    return _saved(folder, transformers.Idefics3ForConditionalGeneration(config), processor)


def text_model(folder):
    torch.manual_seed(0)
    words = tokenizer()
    words.chat_template = TEXT_TEMPLATE
    return _saved(folder, transformers.LlamaForCausalLM(_language(words)), words)


def reward_model(folder):
    """A vision model with a value head in a file of its own, as Skywork-VL-Reward has."""
    name = vision_model(folder)
    head = {"v_head.summary.weight": torch.randn(1, WIDTH) / 4, "v_head.summary.bias": torch.zeros(1)}
    save_file(head, folder / "value_head.safetensors")
    return name


def translator(folder):
    torch.manual_seed(0)
    words = tokenizer()
    config = transformers.BartConfig(
        vocab_size=len(words),
        d_model=16,
        **{
            f"{side}_{key}": size
            for side in ("encoder", "decoder")
            for key, size in [("layers", 1), ("attention_heads", 2), ("ffn_dim", 16)]
        },
        init_std=1.0,
        pad_token_id=0,
        eos_token_id=1,
        decoder_start_token_id=0,
    )
    return _saved(folder, transformers.BartForConditionalGeneration(config), words)


def qwen_model(folder):
    """The architecture of the papers' models, whose pages have their own sizes and positions."""
    torch.manual_seed(0)
    words = tokenizer()
    marks = ["<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<|video_pad|>"]
    words.add_special_tokens({"extra_special_tokens": marks})
    words.chat_template = VISION_TEMPLATE.replace("<image>", "".join(marks[:3])).replace(": {%", ":\n\n{%")
    start, image, end, video = words.convert_tokens_to_ids(marks)
    language = {key: value for key, value in _language(words).to_dict().items() if key != "model_type"}
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 3, 3]}
    config = transformers.Qwen2_5_VLConfig(
        vision_config={
            "depth": 1,
            "hidden_size": 16,
            "intermediate_size": 16,
            "num_heads": 2,
            "out_hidden_size": WIDTH,
        },
        text_config=language | {"rope_parameters": rope},
        vision_start_token_id=start,
        image_token_id=image,
        vision_end_token_id=end,
        video_token_id=video,
    )
    transformers.Qwen2VLImageProcessorPil(min_pixels=28**2, max_pixels=84**2).save_pretrained(folder)
    return _saved(folder, transformers.Qwen2_5_VLForConditionalGeneration(config), words)
